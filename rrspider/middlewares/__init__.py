"""Our spider and downloader middlewares."""
