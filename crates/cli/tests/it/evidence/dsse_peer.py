"""Checks and signs DSSE envelopes with securesystemslib, which shares no code with crewlab."""

import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner, SSlibKey

action, key_file, bundle_file = sys.argv[1:]
pem = Path(key_file).read_bytes()
envelope = Envelope.from_dict(json.loads(Path(bundle_file).read_text()))

if action == "verify":
    public = serialization.load_pem_public_key(pem)
    key = SSlibKey.from_crypto(public, keyid=next(iter(envelope.signatures)))
    try:
        envelope.verify([key], 1)
        print("accepted")
    except VerificationError:
        print("rejected")
else:
    # Other bytes than crewlab signed, under the peer's own key id.
    payload = json.dumps(json.loads(envelope.payload), indent=1, sort_keys=True).encode()
    envelope = Envelope(payload, envelope.payload_type, {})
    envelope.sign(CryptoSigner(serialization.load_pem_private_key(pem, None)))
    print(json.dumps(envelope.to_dict()))
