"""Models by name: listing, fetching and converting them."""
