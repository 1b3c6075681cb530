"""From subscriptions to entries in the index."""
