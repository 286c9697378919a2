"""Speed against the usual libraries, measured in one run."""
