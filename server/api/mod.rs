//! HTTP and WebSocket: the routes, who may use them, and their OpenAPI document.

mod access;
mod assets;
mod body;
mod call;
mod commander;
mod conditions;
mod connection;
mod feed;
mod fields;
mod frames;
mod layers;
mod listen;
mod messages;
mod openapi;
mod osc;
mod pages;
mod problem;
mod route;
mod scenes;
mod server;
mod session;
mod socket;
mod video;
mod wire;

use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};

pub use access::Access;
use access::Role;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, on};
use call::Call;
pub use listen::{address, listen};
pub use osc::Osc;
use route::Route;

use crate::base::{Error, Result, names};
use crate::host::{self, Host};

/// Every route. The router and the OpenAPI document are both made from this list.
static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    let topics = [
        ("Server", server::routes()),
        ("Scenes", scenes::routes()),
        ("Layers", layers::routes()),
        ("Fields", fields::routes()),
        (
            "Frames and streams",
            [frames::routes(), video::routes(), socket::routes()].into_iter().flatten().collect(),
        ),
        ("Assets", assets::routes()),
        ("Pages", pages::routes()),
    ];
    topics
        .into_iter()
        .flat_map(|(topic, routes)| routes.into_iter().map(move |route| Route { topic, ..route }))
        .collect()
});

pub struct App {
    pub host: Arc<Host>,
    pub access: Access,
    /// Where it listens for OSC, if it does.
    pub osc: Option<SocketAddr>,
}

fn router(app: Arc<App>) -> Router {
    let mut router = Router::new();
    for route in ROUTES.iter() {
        let method = MethodFilter::try_from(route.method.clone()).expect("routes use standard methods");
        router = router
            .route(&route.pattern(), on(method, move |State(app), request| answer(app, route, request)));
    }
    router
        .fallback(|State(app), request| unrouted(app, request, StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(|State(app), request| {
            unrouted(app, request, StatusCode::METHOD_NOT_ALLOWED)
        })
        .layer(app.access.cors())
        .layer(axum::middleware::from_fn_with_state(app.clone(), access::refuse_other_sites))
        .layer(tower_http::catch_panic::CatchPanicLayer::custom(problem::of_panic))
        .layer(axum::middleware::from_fn(body::finish_unread))
        .layer(axum::middleware::map_response(count))
        .with_state(app)
}

async fn answer(app: Arc<App>, route: &'static Route, request: Request) -> Result<Response> {
    let call = Call::new(app, route, request).await?;
    let (conditions, handling) = (call.conditions.clone(), (route.handler)(call));
    if route.method == Method::GET {
        conditions.apply(handling.await?)
    } else {
        host::to_completion(handling).await
    }
}

async fn unrouted(app: Arc<App>, request: Request, status: StatusCode) -> Response {
    let path = request.uri().path();
    // People type a page's address with a slash at its end.
    let page = path.strip_suffix('/').filter(|page| *page == "/docs" || page.starts_with("/view/"));
    if let Some(page) = page.filter(|_| status == StatusCode::NOT_FOUND && request.method() == Method::GET) {
        let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
        // Relative, so that it also holds behind a proxy that adds a prefix.
        return Redirect::permanent(&format!("../{}{query}", page.rsplit('/').next().unwrap_or_default()))
            .into_response();
    }
    if let Err(error) = app.access.admit(
        request.headers(),
        request.uri(),
        if path.starts_with("/v1") { Role::Guest } else { Role::Anyone },
    ) {
        return error.into_response();
    }
    problem::response(
        status,
        &Error::not_found(format!("there is no route {} {}", request.method(), names::quoted(path)))
            .hint("/docs lists them"),
    )
}

async fn count(response: Response) -> Response {
    host::metrics::get().requests.get_or_create(&[("status", response.status().as_u16())]).inc();
    response
}
