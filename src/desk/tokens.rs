//! Makes, finds and revokes tokens.

use blake3::Hash;

use super::limits;
use crate::diagnostic::{Diagnostic, clip};
use crate::episode::{check_name, now};
use crate::store::desk::{Holder, Token};
use crate::store::is_same_name;
use crate::{Environment, Error};

/// What a token's holder shows. Only its digest is kept.
pub struct Secret(pub String);

impl Secret {
    /// 256 random bits, so that a fast digest is enough.
    pub fn new() -> Result<Self, Error> {
        let mut bytes = [0; blake3::OUT_LEN];
        getrandom::fill(&mut bytes).map_err(|error| {
            Diagnostic::error("no_randomness", format!("a token cannot be made: {error}"))
        })?;
        Ok(Self(format!("iwe_{}", Hash::from(bytes))))
    }

    /// Digests are compared in constant time.
    pub fn digest(&self) -> Hash {
        blake3::hash(self.0.as_bytes())
    }
}

impl Environment {
    /// Makes a token for the web app and its API. With it comes its secret, which cannot be had again.
    pub fn make_token(&mut self, holder: &Holder) -> Result<(Token, String), Error> {
        check_name("a token's holder", holder.name())?;
        if let Holder::Reviewer { roles, .. } = holder {
            roles.iter().try_for_each(|role| check_name("a role", role))?;
            if roles.len() > limits::ROLES {
                let message = format!("a reviewer has at most {} roles", limits::ROLES);
                return Err(Diagnostic::error("usage", message).into());
            }
        }
        let secret = Secret::new()?;
        Ok((self.write(|store, _| store.put_token(secret.digest(), holder, &now()))?, secret.0))
    }

    /// Every token, revoked or not, oldest first.
    pub fn tokens(&mut self) -> Result<Vec<Token>, Error> {
        self.read(|store, _| store.tokens())
    }

    /// Revokes the token with this id, or all of the holder with this name. It holds from the next request on.
    pub fn revoke_tokens(&mut self, which: &str) -> Result<Vec<Token>, Error> {
        let mut tokens = self.tokens()?;
        let is_id = tokens.iter().any(|token| token.id == which);
        tokens
            .retain(|token| if is_id { token.id == which } else { is_same_name(token.holder.name(), which) });
        if tokens.is_empty() {
            let message = format!("no token has the id or the holder `{}`", clip(which));
            let help = "`iwe token` lists them".to_owned();
            return Err(Diagnostic::error("unknown_token", message).with_help(help).into());
        }
        self.write(|store, _| tokens.iter().map(|token| store.revoke_token(&token.id, &now())).collect())
    }
}
