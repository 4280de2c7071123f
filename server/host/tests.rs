//! Faults that no request can cause on purpose.

use serde_json::json;

use super::*;
use crate::assets::Assets;
use crate::base::declare;
use crate::compute::{Backend, Surface};
use crate::runner::Runner;
use crate::script::Library;

#[tokio::test]
async fn a_panic_or_a_gpu_error_ends_one_scene_and_says_why() {
    let backend = Backend::Gpu(device::gpu().unwrap());
    let setup = Setup {
        backend,
        assets: Assets::open(None).unwrap(),
        library: Library::new(None).into(),
        clock: Default::default(),
    };
    let host = Host::new(setup.into(), None, None, None);
    let document = json!({ "running": false, "size": [8, 8], "layers": [{ "kind": "ripples" }] });
    let pond =
        async || host.create(Source::of(declare::to_object(&document)), SaveMode::Saved).await.unwrap();
    let bystander = pond().await;

    type Fault = fn(&Runner);
    let faults: [(Fault, &str); 2] = [
        (|_| panic!("a bug of ours"), "a bug of ours"),
        (
            |runner| drop(Surface::new(runner.scene().workspace(), [0, 0])),
            "the graphics device refused a 0×0 texture",
        ),
    ];
    for (fault, cause) in faults {
        let live = pond().await;
        let outcome = live.run(move |runner| {
            fault(runner);
            Ok(())
        });
        let error = outcome.await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(
            live.document().await.1.error.unwrap().contains(cause) && live.shared.state() == State::Failed
        );
        assert!(live.step(1).await.is_err() && bystander.step(1).await.is_ok());
        let snapshot = bystander.run(|runner| runner.snapshot(&runner.scene(), true)).await.unwrap();
        live.restore(snapshot).await.unwrap();
        assert!(
            live.step(1).await.is_ok_and(|(_, status)| status.state == State::Live && status.error.is_none())
        );
        host.delete(&live.id).await.unwrap();
    }
}
