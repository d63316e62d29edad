"""What every page shares: the session, the address, the heading and Share."""
