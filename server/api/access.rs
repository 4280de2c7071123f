//! Who may do what: tokens, and which sites a browser may ask from.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, Any, CorsLayer};

use super::App;
use crate::base::{Error, Fault, Result, names};
use crate::host::Caller;

/// It has no `Debug`, so that the tokens cannot end up in a log.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// The token that everything under /v1 and /metrics then needs.
    #[arg(long, env = "TARN_TOKEN", hide_env_values = true, value_parser = token)]
    token: Option<String>,
    /// A token that may only read frames, fields and streams, send pointer events and set public controls.
    #[arg(long, env = "TARN_VIEW_TOKEN", hide_env_values = true, value_parser = token)]
    pub(super) view_token: Option<String>,
    /// Listen beyond loopback with no token.
    #[arg(long, env = "TARN_NO_AUTH", value_parser = clap::builder::BoolishValueParser::new())]
    no_auth: bool,
    /// A site whose pages may use the API, such as https://example.org, or * for any.
    #[arg(long, env = "TARN_ALLOW_ORIGIN", value_delimiter = ',', value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// A name that the server may be reached by without a token, or * for any.
    #[arg(long, env = "TARN_ALLOW_HOST", value_delimiter = ',', value_name = "HOST")]
    allow_host: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Role {
    Anyone,
    /// Has the view token.
    Guest,
    Owner,
}

/// Files of secrets often end with a line break, which no header can carry.
fn token(text: &str) -> Result<String, Infallible> {
    Ok(text.trim().into())
}

/// In a query string an unescaped `+` is read as a space, so the two count as the same.
fn is_same_token(given: &str, token: &str) -> bool {
    given.replace(' ', "+").as_bytes().ct_eq(token.replace(' ', "+").as_bytes()).into()
}

/// Browsers leave out a scheme's own port.
fn without_default_port(origin: &str) -> String {
    let origin = origin.trim().trim_end_matches('/').to_ascii_lowercase();
    let port = if origin.starts_with("https://") { ":443" } else { ":80" };
    origin.strip_suffix(port).unwrap_or(&origin).into()
}

impl Role {
    pub fn caller(self) -> Caller {
        if self == Self::Owner { Caller::Owner } else { Caller::Guest }
    }

    pub fn check(self, needed: Self) -> Result<()> {
        if self >= needed {
            return Ok(());
        }
        Err(Caller::not_for_guests())
    }
}

impl Access {
    /// Refuses flags that would leave the server more open than they suggest.
    pub fn check(&self, address: SocketAddr) -> Result<()> {
        let problem = match (&self.token, &self.view_token) {
            (Some(token), _) | (_, Some(token)) if token.is_empty() => "a token cannot be empty",
            (None, Some(_)) => "--view-token needs --token, or everyone could do everything",
            (Some(owner), Some(guest)) if is_same_token(owner, guest) => {
                "--view-token must differ from --token"
            }
            (None, _) if !self.no_auth && !address.ip().to_canonical().is_loopback() => {
                "listening beyond loopback needs --token, or --no-auth to let anyone in"
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(problem))
    }

    /// The caller's role, if it is at least the one `needed`.
    pub(super) fn admit(&self, headers: &HeaderMap, uri: &Uri, needed: Role) -> Result<Role> {
        let Some(owner_token) = &self.token else { return Ok(Role::Owner) };
        let header = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| std::str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
        let bearer = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim().into());
        let in_query = || {
            form_urlencoded::parse(uri.query()?.as_bytes())
                .find(|(key, _)| key == "token")
                .map(|(_, token)| token)
        };
        let given = bearer.or_else(in_query);
        let is = |token: &String| given.as_ref().is_some_and(|given| is_same_token(given, token));
        let role = match (is(owner_token), self.view_token.as_ref().is_some_and(is)) {
            (true, _) => Role::Owner,
            (_, true) => Role::Guest,
            _ if needed == Role::Anyone => Role::Anyone,
            _ => {
                let error = Error::new(Fault::Unauthorized, "give a valid token");
                return Err(error.hint("in `Authorization: Bearer` or in `?token=`"));
            }
        };
        role.check(needed).map(|()| role)
    }

    pub(super) fn cors(&self) -> CorsLayer {
        let access = self.clone();
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| {
                access.allows_origin(origin.to_str().unwrap_or_default())
            }))
            .allow_methods(AllowMethods::mirror_request())
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(Any)
    }

    fn allows_origin(&self, origin: &str) -> bool {
        self.allow_origin
            .iter()
            .any(|allowed| allowed == "*" || without_default_port(allowed) == without_default_port(origin))
    }

    /// Any other name could be an attacker's, pointed at this machine to get round the same-origin rule.
    fn allows_host(&self, host: &str) -> bool {
        let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
        let name = authority.as_ref().map_or("", |authority| authority.host().trim_end_matches('.'));
        let listed = |allowed: &String| {
            allowed == "*" || allowed.eq_ignore_ascii_case(name) || allowed.eq_ignore_ascii_case(host)
        };
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || self.allow_host.iter().any(listed)
    }
}

pub(super) async fn refuse_other_sites(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let [host, origin] = [header::HOST, header::ORIGIN].map(|name| {
        request.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    if let Some(host) =
        host.as_ref().filter(|host| app.access.token.is_none() && !app.access.allows_host(host))
    {
        let detail = format!("the Host {} is not allowed", names::quoted(host));
        return Err(Error::new(Fault::Forbidden, detail).hint("name it with --allow-host, or set --token"));
    }
    let is_own = |origin: &str| {
        origin.split_once("://").zip(host.as_ref()).is_some_and(|((scheme, _), host)| {
            without_default_port(origin) == without_default_port(&format!("{scheme}://{host}"))
        })
    };
    if let Some(origin) = origin.filter(|origin| !is_own(origin) && !app.access.allows_origin(origin)) {
        let detail = format!("requests from the site {} are refused", names::quoted(&origin));
        return Err(Error::new(Fault::Forbidden, detail).hint("name it with --allow-origin"));
    }
    Ok(next.run(request).await)
}
