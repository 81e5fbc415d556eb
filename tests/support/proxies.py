"""PgBouncer and nginx. Neither listens beyond loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from support.servers import find, free_port, short_folder, wait_for


def pgbouncer(server):
    """In transaction mode, with two sessions that its clients share. Yields its port."""
    settings = f"""
        [databases]
        * = host={server.folder} user=plywave password={server.password}
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = PORT
        unix_socket_dir =
        auth_type = any
        pool_mode = transaction
        default_pool_size = 2
    """
    return _running(["pgbouncer", *(["-u", "nobody"] if os.geteuid() == 0 else [])], settings)


def nginx(url, prefix, certificate=None):
    """As the manual sets it up, with TLS if it is given a certificate. Yields its port."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    tls = f"ssl; ssl_certificate {certificate}; ssl_certificate_key {certificate}"
    settings = f"""
        daemon off; master_process off; pid FOLDER/pid; events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path FOLDER;" for kind in kinds)}
            server {{
                listen 127.0.0.1:PORT {tls if certificate else ""};
                location {prefix}/ {{ proxy_pass {url}/; proxy_set_header Host $host; }}
            }}
        }}
    """
    return _running(["nginx", "-e", "stderr", "-c"], settings)


def self_signed(file):
    """Write a certificate for loopback, with its key."""
    command = [find("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=plywave"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", "-"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    file.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return file


@contextmanager
def _running(command, settings):
    def listens():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    program, folder, port = find(command[0]), short_folder(), free_port()
    folder.chmod(0o755)
    text = settings.replace("PORT", str(port)).replace("FOLDER", str(folder))
    (folder / "settings").write_text("\n".join(map(str.strip, text.splitlines())))
    arguments = [program, *command[1:], folder / "settings"]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(listens, 20)
            yield port
        finally:
            process.kill()
            shutil.rmtree(folder)
