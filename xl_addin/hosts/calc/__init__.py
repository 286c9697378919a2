"""LibreOffice Calc: an extension that hands each call to logitsheet's own Python."""
