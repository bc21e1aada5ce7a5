"""The window's pages. Review and Explore are large enough for packages of their own."""
