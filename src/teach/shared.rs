//! Holds what the dispatcher publishes, so that the page can be answered while the rig is busy.

use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value as Json;

use super::live_view::LiveView;
use super::progress::Progress;
use super::results::Results;
use super::setup::Setup;

pub struct Shared {
    pub live: Arc<LiveView>,
    pub progress: Arc<Progress>,
    pub results: Results,
    published: Mutex<Published>,
}

#[derive(Clone)]
pub struct Published {
    pub setup: Setup,
    /// The state of the connection, and of jogging.
    pub link: Json,
    pub jog: Json,
}

impl Shared {
    pub fn new(setup: Setup) -> Shared {
        let published = Published { setup, link: Json::Null, jog: Json::Null }.into();
        Shared { live: Arc::default(), progress: Arc::default(), results: Results::default(), published }
    }

    pub fn publish(&self, published: Published) {
        *self.published.lock().unwrap_or_else(PoisonError::into_inner) = published;
    }

    /// With the settings as they are in the project's file now.
    pub fn published(&self) -> Published {
        let mut published = self.published.lock().unwrap_or_else(PoisonError::into_inner).clone();
        published.setup.reload();
        published
    }
}
