"""Files that ship with the package: models, vocabularies and page templates."""
