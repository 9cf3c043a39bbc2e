"""From pages to things: each product, post, review or comment is one row, however many pages show it."""
