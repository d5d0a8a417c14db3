"""Marginal maximum likelihood for any model that follows the runtime's protocol."""
