"""Where rows come from: toy worlds and tables, and the features made of them."""
