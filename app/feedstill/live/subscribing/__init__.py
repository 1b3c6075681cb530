"""What the user does to subscriptions: adding, listing, arranging and removing them."""
