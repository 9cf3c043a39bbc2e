"""What the tests share: a scriptable site on loopback, pages to fill it with, and a way to run our commands."""
