"""The app in browsers, on textual-serve, with one confined process for each visitor."""
