"""Letters to members."""

from .outbox import send_mail

__all__ = ["send_mail"]
