"""From a spec or a live object to an agent."""
