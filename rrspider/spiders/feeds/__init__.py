"""The outputs of our own crawls: they survive an interruption, and are checked for their items."""
