"""The junk filter's files: its model, the marks in a state folder, and labelled pages to train on."""
