"""An SMTP submission server on loopback, with real TLS, AUTH PLAIN and AUTH XOAUTH2.

aiosmtpd is not an option: it imports typing.ByteString, which Python deprecates.
"""

import email
import socketserver
import ssl
import threading
from base64 import b64decode
from contextlib import ExitStack, contextmanager, suppress
from email.utils import parseaddr

OK = "250 OK"
DISCONNECT = "disconnect"
"""In `data_replies`: accept the message, then close the connection without a reply."""


class SMTPServer(socketserver.ThreadingTCPServer):
    """`security` is "starttls", "ssl", or "stripped" for a server that offers AUTH without TLS.

    `data_replies` queues replies to the next messages, and `recipient_replies` maps an address to its refusal.
    """

    def __init__(self, security, tls_context, password):
        super().__init__(("127.0.0.1", 0), SMTPHandler)
        self.port = self.server_address[1]
        self.security, self.tls_context, self.password = security, tls_context, password
        self.received, self.logins, self.data_replies, self.recipient_replies = [], [], [], {}


class SMTPHandler(socketserver.BaseRequestHandler):
    def handle(self):
        # A client that rejects the certificate aborts the handshake.
        with ExitStack() as self.resources, suppress(ssl.SSLError, ConnectionError):
            self.reader = self.resources.enter_context(self.request.makefile("rb"))
            if self.server.security == "ssl":
                self.start_tls()
            self.send_reply("220 localhost ESMTP")
            self.serve_commands()

    def serve_commands(self):
        needs_tls, is_authenticated, recipients = self.server.security == "starttls", False, []
        while line := self.reader.readline():
            command, _, argument = line.decode().strip().partition(" ")
            match command.upper():
                case "EHLO":
                    self.send_reply(f"250-localhost\r\n250 {'STARTTLS' if needs_tls else 'AUTH PLAIN XOAUTH2'}")
                case "STARTTLS" if needs_tls:
                    self.send_reply("220 Ready to start TLS")
                    self.start_tls()
                    needs_tls = False
                case "QUIT":
                    self.send_reply("221 Bye")
                    return
                case "AUTH" if not needs_tls:
                    is_authenticated = self.check_credentials(*argument.split())
                    self.send_reply("235 Authenticated" if is_authenticated else "535 Invalid credentials")
                case _ if not is_authenticated:
                    self.send_reply("530 Authentication required")
                case "MAIL" | "RSET":
                    recipients = []
                    self.send_reply(OK)
                case "RCPT":
                    _, address = parseaddr(argument.partition(":")[2])
                    reply = self.server.recipient_replies.get(address, OK)
                    if reply == OK:
                        recipients.append(address)
                    self.send_reply(reply)
                case "DATA":
                    if (reply := self.receive_message(recipients)) == DISCONNECT:
                        return
                    self.send_reply(reply)
                case _:
                    self.send_reply("502 Command not implemented")

    def start_tls(self):
        self.request = self.resources.enter_context(self.server.tls_context.wrap_socket(self.request, server_side=True))
        self.reader = self.resources.enter_context(self.request.makefile("rb"))

    def send_reply(self, reply):
        self.request.sendall(f"{reply}\r\n".encode())

    def check_credentials(self, mechanism, response):
        """Record the password, or the whole XOAUTH2 response. Any token is accepted."""
        secret = b64decode(response).decode().rpartition("\0")[2]
        self.server.logins.append(secret)
        return mechanism == "XOAUTH2" or secret == self.server.password

    def receive_message(self, recipients):
        self.send_reply("354 End data with <CR><LF>.<CR><LF>")
        lines = []
        while (line := self.reader.readline()) != b".\r\n":
            if not line:
                raise ConnectionAbortedError("The client disconnected during DATA.")
            lines.append(line.removeprefix(b"."))
        reply = self.server.data_replies.pop(0) if self.server.data_replies else OK
        if reply in (OK, DISCONNECT):
            self.server.received.append((recipients, email.message_from_bytes(b"".join(lines))))
        return reply


@contextmanager
def run_smtp_server(security, tls_context, password):
    with SMTPServer(security, tls_context, password) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield server
        finally:
            server.shutdown()
