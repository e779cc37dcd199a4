"""The course in a browser: one offline page, and the server that saves its ticks."""
