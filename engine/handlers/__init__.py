"""Handler signatures: reading them, registering them and converting their arguments."""
