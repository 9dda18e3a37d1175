"""A small OpenID provider: discovery, the code flow with PKCE, signed ID tokens and user info."""

import secrets
import time
from urllib.parse import urlencode

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from flask import Flask, abort, redirect, request
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

CLIENT_ID, CLIENT_SECRET = "temos", "secret"


def new_key():
    return ECKey.generate_key("P-256", {"kid": "1"})


class Provider:
    """Vouches for whoever `claims` describes; refuses while there are none."""

    def __init__(self):
        self.published_key = self.signing_key = new_key()
        self.claims, self.details, self._grants = None, {}, {}
        self.app = Flask(__name__)
        self.app.get("/.well-known/openid-configuration")(self.configuration)
        for view in (self.authorize, self.token, self.keys, self.userinfo):
            self.app.route(f"/{view.__name__}", methods=["GET", "POST"])(view)

    def configuration(self):
        return {
            "issuer": request.url_root,
            "authorization_endpoint": f"{request.url_root}authorize",
            "token_endpoint": f"{request.url_root}token",
            "userinfo_endpoint": f"{request.url_root}userinfo",
            "jwks_uri": f"{request.url_root}keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }

    def authorize(self):
        code = secrets.token_hex()
        self._grants[code] = request.args
        answer = {"code": code} if self.claims else {"error": "access_denied"}
        query = urlencode({**answer, "state": request.args["state"]})
        return redirect(f"{request.args['redirect_uri']}?{query}")

    def token(self):
        asked, client = self._grants.pop(request.form["code"]), request.authorization
        challenge = create_s256_code_challenge(request.form["code_verifier"])
        expected = (CLIENT_ID, CLIENT_SECRET, asked["code_challenge"])
        if (client.username, client.password, challenge) != expected:
            abort(401)
        now = int(time.time())
        usual = {"iss": request.url_root, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        claims = {**usual, "nonce": asked["nonce"], **self.claims}
        signed = jwt.encode({"alg": "ES256", "kid": "1"}, claims, self.signing_key)
        return {"access_token": "access", "token_type": "Bearer", "id_token": signed}

    def keys(self):
        return KeySet([self.published_key]).as_dict(private=False)

    def userinfo(self):
        return {"sub": self.claims["sub"], **self.details}
