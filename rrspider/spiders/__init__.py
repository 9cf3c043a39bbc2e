"""`site` crawls, and `refresh` revisits what it found."""
