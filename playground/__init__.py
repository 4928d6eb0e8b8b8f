"""The command line, the app, and the files that they keep."""
