//! Tells whether a file is a blob that one of git's usual filters has changed, without running the filter.

use std::fs;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::hash::Kind;

use super::Repository;

const MAX_LFS_POINTER_BYTES: u64 = 1024;

/// git-crypt stores this mark, a nonce and the encrypted content. The nonce is the start of the content's HMAC.
const CRYPT_MARK: &[u8] = b"\0GITCRYPT\0";
const CRYPT_NONCE_BYTES: usize = 12;
/// In its key files, the id and the length of the field that holds an HMAC key. That is one block of SHA-1.
const HMAC_KEY_FIELD: &[u8] = b"\0\0\0\x05\0\0\0\x40";
const HMAC_KEY_BYTES: usize = 64;

impl Repository {
    pub(super) fn is_stored_as(&self, content: &[u8], id: ObjectId) -> bool {
        if self.id_of(content) == Some(id)
            || (content.contains_str("\r\n")
                && self.id_of(&content.replace("\r\n", "\n")) == Some(id))
        {
            return true;
        }
        let Ok(size) = self.git.find_header(id).map(|header| header.size()) else {
            return false;
        };
        let encrypted_size = CRYPT_MARK.len() + CRYPT_NONCE_BYTES + content.len();
        if size > MAX_LFS_POINTER_BYTES && size != encrypted_size as u64 {
            return false;
        }
        self.blob(id).is_some_and(|blob| {
            is_lfs_pointer_to(&blob, content) || self.is_encrypted_form_of(&blob, content)
        })
    }

    fn is_encrypted_form_of(&self, blob: &[u8], content: &[u8]) -> bool {
        let Some(nonce) = blob
            .strip_prefix(CRYPT_MARK)
            .and_then(|rest| rest.get(..CRYPT_NONCE_BYTES))
        else {
            return false;
        };
        // Without a key that can be read, the file counts as changed.
        let Ok(key_files) = fs::read_dir(self.git.git_dir().join("git-crypt/keys")) else {
            return false;
        };
        let mut key_files = key_files.filter_map(|entry| fs::read(entry.ok()?.path()).ok());
        key_files.any(|file| {
            file.find_iter(HMAC_KEY_FIELD)
                .filter_map(|at| file[at + HMAC_KEY_FIELD.len()..].get(..HMAC_KEY_BYTES))
                .filter_map(|key| hmac_sha1(key, content))
                .any(|hmac| hmac.as_bytes().starts_with(nonce))
        })
    }
}

fn is_lfs_pointer_to(blob: &[u8], content: &[u8]) -> bool {
    blob.starts_with(b"version https://git-lfs")
        && hash(Kind::Sha256, &[content])
            .is_some_and(|id| blob.contains_str(format!("oid sha256:{id}")))
}

/// RFC 2104, for a key of exactly one block.
fn hmac_sha1(key: &[u8], message: &[u8]) -> Option<ObjectId> {
    let padded = |pad: u8| key.iter().map(|byte| byte ^ pad).collect::<Vec<_>>();
    let inner = hash(Kind::Sha1, &[&padded(0x36), message])?;
    hash(Kind::Sha1, &[&padded(0x5c), inner.as_bytes()])
}

fn hash(kind: Kind, parts: &[&[u8]]) -> Option<ObjectId> {
    let mut hasher = gix::hash::hasher(kind);
    parts.iter().for_each(|part| hasher.update(part));
    hasher.try_finalize().ok()
}
