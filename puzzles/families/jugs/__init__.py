"""Water jugs."""
