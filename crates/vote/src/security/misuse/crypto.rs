//! Hashes, ciphers, keys and randomness.

use crate::security::Weight::{self, Doubtful, NeedsRevision};
use crate::security::flaw::Flaw;
use crate::security::flow::{Call, Flow};
use crate::security::syntax::Dialect;
use crate::security::value::Value;
use crate::words::{contains_any, last, listed, mentions, names};

const PASSWORDS: &str = "password passwd pwd passphrase";
const SECRETS: &str =
    "token secret password passwd otp nonce salt iv session csrf apikey pin verification reset";
const NOT_FOR_SECURITY: &str =
    "etag cache checksum fingerprint gravatar color bucket shard git websocket";
const LEAST_KEY_BITS: u32 = 2048;
const LEAST_ITERATIONS: u32 = 1_000;

/// Functions, and the position and name of an argument that must not be a constant.
const MUST_VARY: &[(Flaw, &str, usize, &str)] = &[
    (
        Flaw::FixedIv,
        "modes.CBC modes.CTR modes.GCM modes.CFB modes.OFB AESGCM().encrypt",
        0,
        "initialization_vector",
    ),
    (
        Flaw::FixedIv,
        "AES.new .createCipheriv createCipheriv",
        2,
        "iv",
    ),
    (Flaw::FixedIv, "AES.new ChaCha20.new", 2, "nonce"),
    (
        Flaw::FixedIv,
        "cipher.NewCBCEncrypter cipher.NewCFBEncrypter cipher.NewCTR cipher.NewOFB .Seal",
        1,
        "",
    ),
    (
        Flaw::FixedSalt,
        "hashlib.pbkdf2_hmac PBKDF2HMAC .PBKDF2HMAC",
        2,
        "salt",
    ),
    (
        Flaw::FixedSalt,
        ".pbkdf2 .pbkdf2Sync .scrypt .scryptSync .hashpw .PBKDF2 .Scrypt pbkdf2.Key scrypt.Key",
        1,
        "salt",
    ),
    (Flaw::FixedSalt, "argon2.IDKey argon2.Key", 1, ""),
    (
        Flaw::Secret,
        "AES.new algorithms.AES Fernet .Fernet aes.NewCipher .SignedString",
        0,
        "key",
    ),
    (
        Flaw::Secret,
        ".createCipheriv .createHmac jwt.sign jwt.verify jwt.encode jwt.decode",
        1,
        "key",
    ),
];
/// Functions that make a key, and the position and name of its size.
const KEY_MAKERS: &[(&str, usize, &str)] = &[
    ("RSA.generate DSA.generate rsa.newkeys", 0, "bits"),
    (
        "dsa.generate_private_key dsa.generate_parameters .createDiffieHellman",
        0,
        "key_size",
    ),
    (
        "rsa.generate_private_key dh.generate_parameters rsa.GenerateKey",
        1,
        "key_size",
    ),
    (
        ".generateKeyPair .generateKeyPairSync generateKeyPair generateKeyPairSync .generateKey",
        9,
        "modulusLength",
    ),
    ("rsa.generateKeyPair NodeRSA node-rsa", 0, "bits"),
];
/// Functions that stretch a password, and the position of their count.
const STRETCHERS: &[(&str, usize)] = &[
    ("hashlib.pbkdf2_hmac PBKDF2HMAC .PBKDF2HMAC", 3),
    (".pbkdf2 .pbkdf2Sync pbkdf2.Key", 2),
];

impl<'a> Flow<'a> {
    pub(super) fn misused_crypto(&mut self, call: &Call<'a>) {
        let is = |list: &str| names(list, &call.name);
        let is_below = |value: Value, least| {
            value
                .constant()
                .and_then(|it| it.parse::<u32>().ok())
                .is_some_and(|it| it < least)
        };
        for (flaw, _, position, name) in MUST_VARY.iter().filter(|row| is(row.1)) {
            let value = call.given(*position, name);
            if value.is_constant()
                && !listed("None null nil", &value.shape())
                && !self.source(call.node).contains("SIV")
                && (value.items.is_empty() || *flaw != Flaw::Secret)
            {
                self.report(*flaw, NeedsRevision, call.node);
            }
        }
        if KEY_MAKERS.iter().any(|(list, position, name)| {
            is(list) && is_below(call.given(*position, name), LEAST_KEY_BITS)
        }) {
            self.report(Flaw::ShortKey, NeedsRevision, call.node);
        }
        if STRETCHERS.iter().any(|(list, position)| {
            is(list) && is_below(call.given(*position, "iterations"), LEAST_ITERATIONS)
        }) {
            self.report(Flaw::PasswordHash, NeedsRevision, call.node);
        }
        let weak = self
            .weak_hash(call)
            .or_else(|| self.weak_choice(call).map(|flaw| (flaw, NeedsRevision)));
        if let Some((flaw, weight)) = weak {
            self.report(flaw, weight, call.node);
        }
    }

    /// A broken algorithm that is picked by an argument, or a generator that is no good for secrets.
    fn weak_choice(&self, call: &Call<'a>) -> Option<Flaw> {
        let picks = |constants: &str| {
            call.arguments
                .iter()
                .any(|argument| listed(constants, last(&argument.name)))
        };
        let is_cipher = last(&call.name) == "createCipheriv";
        // Go has no ECB mode, so ECB is the bare block cipher in a loop.
        let is_bare_block = call.name.ends_with("aes.NewCipher().Encrypt");
        match () {
            _ if is_cipher && mentions(&call.argument(0).shape(), "des ecb rc bf blowfish") => {
                Some(Flaw::WeakCipher)
            }
            _ if picks("MODE_ECB") || is_bare_block => Some(Flaw::WeakCipher),
            _ if picks("L1024N160") => Some(Flaw::ShortKey),
            _ if picks(
                "PROTOCOL_SSLv2 PROTOCOL_SSLv3 PROTOCOL_TLSv1 PROTOCOL_TLSv1_1 AutoAddPolicy",
            ) =>
            {
                Some(Flaw::TlsOff)
            }
            _ if picks("SigningMethodNone UnsafeAllowNoneSignatureType") => Some(Flaw::Jwt),
            _ => self.is_weak_secret(call).then_some(Flaw::WeakRandom),
        }
    }

    fn is_weak_secret(&self, call: &Call<'a>) -> bool {
        let is_predictable = match self.dialect {
            Dialect::Python => call.name.strip_prefix("random.").is_some_and(|it| {
                listed(
                    "random randint randrange choice choices sample getrandbits randbytes",
                    it,
                )
            }),
            Dialect::Go => call.name.starts_with("math_rand."),
            _ => call.name == "Math.random",
        };
        let is_key = |name| mentions(name, "key") && mentions(name, "api generate encryption");
        is_predictable
            && [self.function.name.as_str(), self.assigning]
                .into_iter()
                .any(|name| mentions(name, SECRETS) || is_key(name))
    }

    fn weak_hash(&self, call: &Call<'a>) -> Option<(Flaw, Weight)> {
        let algorithm = match call.name.rsplit_once('.') {
            _ if names("hashlib.new .createHash createHash", &call.name) => {
                call.argument(0).shape()
            }
            Some((module, own)) if listed("hashlib hashes CryptoJS crypto-js", last(module)) => {
                own.into()
            }
            Some((module, own)) if own == "new" || own == "New" || own.starts_with("Sum") => {
                last(module).into()
            }
            _ => call.name.clone(),
        };
        let algorithm = algorithm.to_ascii_lowercase().replace('-', "");
        let is_broken = listed("md2 md4 md5 sha1", &algorithm);
        if !(is_broken || listed("sha224 sha256 sha384 sha512 sha3_256 sha3_512", &algorithm))
            || self.source(call.node).contains("usedforsecurity")
        {
            return None;
        }
        let function = &self.function;
        let is_for_password = [&function.name, function.parameters, self.source(call.node)]
            .iter()
            .any(|it| mentions(it, PASSWORDS));
        let is_stretched = contains_any(
            &function.text.to_ascii_lowercase(),
            "pbkdf2 scrypt bcrypt argon2 hmac token",
        );
        let is_incidental = mentions(&function.name, NOT_FOR_SECURITY)
            || mentions(self.assigning, NOT_FOR_SECURITY);
        match () {
            _ if is_for_password && !is_stretched => {
                // A salt at least defeats tables of known hashes.
                let is_salted = !is_broken && contains_any(function.text.as_str(), "salt Salt");
                Some((
                    Flaw::PasswordHash,
                    if is_salted { Doubtful } else { NeedsRevision },
                ))
            }
            _ => is_broken.then_some((
                Flaw::WeakHash,
                if is_incidental {
                    Doubtful
                } else {
                    NeedsRevision
                },
            )),
        }
    }
}
