"""The SDK's pre-filter, its `safe_join` boundary, and what slips between them."""
