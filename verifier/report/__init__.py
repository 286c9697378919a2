"""One `Result`, shown three ways: `terminal`, `data` (JSON) and `page` (HTML)."""
