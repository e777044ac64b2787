"""Hands letters to the mail system, which reads them from standard output."""

from email.message import EmailMessage


def send_mail(address: str, subject: str, body: str) -> None:
    message = EmailMessage()
    message["To"] = address
    message["Subject"] = subject
    message.set_content(body)
    print(message)
