//! What only hardware would otherwise run.

use super::*;
use crate::base::budget::Account;
use crate::formats::video::Planes;

struct Confetti;

impl Drawable for Confetti {
    fn draw(&self, canvas: &mut Canvas) {
        let (target, mut random) = (canvas.cover(), fastrand::Rng::with_seed(1));
        let pixels: Vec<_> = (0..4 * canvas.size[0] * canvas.size[1]).map(|_| random.u8(..)).collect();
        canvas.recorder.write_texture(&target, &pixels);
    }
}

#[test]
fn planes_are_the_same_from_the_device_and_from_native_code() {
    let layers = vec![DrawnLayer { serial: 1, drawable: Box::new(Confetti), error: DrawError::default() }];
    let list = DrawList { size: [70, 38], account: Account::default(), layers };
    for crop in [None, Some([3.0, 5.0, 33.0, 21.0]), Some([9.0, 9.0, 1.0, 1.0])] {
        let (framing, mut painter) = (Framing::new(None, None, crop), Painter::default());
        let (native, device) = (
            Planes::of(&painter.paint(&list, framing).unwrap()),
            painter.paint_planes(&list, framing).unwrap(),
        );
        assert_eq!(native.size, device.size);
        assert!(
            native.bytes.iter().zip(&device.bytes).all(|(native, device)| native.abs_diff(*device) <= 1),
            "{crop:?}"
        );
    }
}
