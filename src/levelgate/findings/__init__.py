"""The gates whose shares differ with the outcome, found and tested across subjects."""
