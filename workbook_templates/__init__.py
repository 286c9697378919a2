"""Labs, their data, and the workbooks made from them."""
