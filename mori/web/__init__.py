"""Site-wide pages, routes, middleware and navigation."""
