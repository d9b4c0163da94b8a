"""The support desk: requests, routing, labels and the store behind them."""
