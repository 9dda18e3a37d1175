import re
import shutil
import subprocess
from dataclasses import replace

import pytest
import requests
from sqlalchemy import select

from temos.shared.core.errors import InputError
from temos.shared.service.service import Service
from temos.shared.store.tables.accounts import SignInAttempt
from temos.web.app import create_app
from tests.support.servers import free_port, wait_for

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {
    listen 127.0.0.1:%d ssl;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;
    client_max_body_size 4g;
    large_client_header_buffers 4 64k;
    location /temos/ {
      proxy_pass %s/;
      proxy_buffer_size 64k;
      proxy_buffers 8 64k;
      proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    }
  }
}
"""


def csrf_field(page):
    return {"csrf_token": re.search(r'"csrf-token" content="(.+?)"', page.text)[1]}


def test_pages_carry_a_strict_policy_and_a_guarded_cookie(app, member, link_for):
    answer = app.test_client().get(link_for(member()))
    policy = answer.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert "HttpOnly; Path=/; SameSite=Lax" in answer.headers["Set-Cookie"]
    assert app.test_client().get("/healthz").status_code == 200


def test_forwarded_headers_count_for_nothing_unless_proxies_are_trusted(app):
    answer = app.test_client().get("/sign-in", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" not in answer.headers["Set-Cookie"]


def test_a_sign_in_holds_on_another_web_host(service, client, tmp_path):
    host = create_app(Service(replace(service.settings, home=tmp_path)))
    host.testing = True
    other = host.test_client()
    other.set_cookie("temos", client.get_cookie("temos").value)
    assert other.get("/users").status_code == 200


def test_a_public_url_needs_its_scheme(service):
    service.settings = replace(service.settings, public_url="temos.example.org")
    with pytest.raises(InputError, match="TEMOS_PUBLIC_URL"):
        create_app(service)


def test_an_outage_is_a_503_and_the_service_still_lives(service, client):
    with service.database.write() as session:
        session.connection().exec_driver_sql("DROP TABLE credentials")
    assert client.get("/").status_code == client.get("/api/v1/projects").status_code == 503
    assert client.get("/healthz").status_code == 200


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on the PATH")
def test_behind_nginx_with_tls(service, project, installation, tmp_path):
    port = free_port()
    public = f"https://127.0.0.1:{port}/temos"
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=temos -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(NGINX % (port, installation.url))
    installation.start("-p", tmp_path, "-c", "nginx.conf", "-e", "stderr", program=["nginx"])
    installation.start(
        "serve", "--processes", 1, TEMOS_PUBLIC_URL=public, TEMOS_TRUSTED_PROXIES="1"
    )
    wait_for(installation.answers)

    browser = requests.Session()
    browser.trust_env, browser.verify = False, str(tmp_path / "cert.pem")
    link = re.search(r"https://\S+/link/\S+", installation.log.read_text())[0]
    first = browser.post(link, csrf_field(browser.get(link)))
    assert first.url == f"{public}/"
    assert 'href="/temos/projects/demo"' in first.text
    assert "max-age" in first.headers["Strict-Transport-Security"]
    assert [cookie.secure for cookie in browser.cookies] == [True]

    greek = f"{public}/projects/demo/search?q={'α' * 2_000}"
    assert browser.get(greek).ok
    assert "/sign-in?next=" in requests.get(greek, verify=browser.verify).url

    form = csrf_field(first)
    files = {"files": ("large.txt", "words " * 400_000)}
    sent = browser.post(f"{public}/projects/demo/upload", form, files=files)
    assert (sent.ok, sent.url.startswith(f"{public}/batches/")) == (True, True)

    headers = {"X-Forwarded-For": "made-up", "Referer": f"{public}/sign-in"}
    assert browser.post(f"{public}/sign-in", form, headers=headers).url == f"{public}/sign-in"
    with service.database.read() as session:
        assert session.scalars(select(SignInAttempt.address)).all() == ["127.0.0.1"]
