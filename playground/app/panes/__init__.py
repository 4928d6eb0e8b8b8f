"""The panes of the main screen. Each renders the session and sends its edits there."""
