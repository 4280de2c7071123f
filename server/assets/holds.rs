//! Who needs which assets. A hold is taken before an asset is looked up, so none is deleted in between.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// Every hold on one store's assets. Whoever has it locked sees no hold grow.
#[derive(Clone, Default)]
pub(super) struct Holds(Arc<Mutex<Vec<Weak<Holder>>>>);

/// Keeps the assets of some names from being deleted, until it is dropped.
pub struct Hold {
    holder: Arc<Holder>,
    all: Holds,
}

struct Holder {
    user: User,
    names: Mutex<BTreeSet<String>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct User {
    pub scene: String,
    /// Whether it is only a save of that scene, which a newer one can replace.
    pub is_save: bool,
}

impl Holds {
    pub fn take(&self, user: User, names: BTreeSet<String>) -> Hold {
        let (holder, mut holders) = (Arc::new(Holder { user, names: names.into() }), self.0.lock());
        holders.retain(|holder| holder.strong_count() > 0);
        holders.push(Arc::downgrade(&holder));
        Hold { holder, all: self.clone() }
    }

    /// Lets `work` see who holds `name`. Nobody can take it up meanwhile.
    pub fn with_users<R>(&self, name: &str, work: impl FnOnce(BTreeSet<User>) -> R) -> R {
        let holders = self.0.lock();
        let holding =
            holders.iter().filter_map(Weak::upgrade).filter(|holder| holder.names.lock().contains(name));
        work(holding.map(|holder| holder.user.clone()).collect())
    }
}

impl Hold {
    pub fn add(&self, name: &str) {
        let _no_deletion = self.all.0.lock();
        self.holder.names.lock().insert(name.into());
    }

    pub fn keep_only(&self, names: &BTreeSet<String>) {
        self.holder.names.lock().retain(|name| names.contains(name));
    }

    /// The same assets, for a save of the scene.
    pub fn for_save(&self) -> Self {
        self.all.take(User { is_save: true, ..self.holder.user.clone() }, self.names())
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.holder.names.lock().clone()
    }
}
