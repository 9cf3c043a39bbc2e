"""How the user asks for a login, and what a crawl must not do while it has one."""
