//! What a person does at a screen.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::base::{Clock, Interrupt, Point, Problem, Rect, Settings, Stop, Variables, Verdict};
use crate::gui_map::{GuiMap, ScreenMap};
use crate::rig::Screen;
use crate::vision::{Picture, Reader};

pub struct Device {
    pub variables: Variables,
}

#[derive(Default)]
pub struct Evidence {
    pub area: Option<Rect>,
    pub crop: Option<Picture>,
    pub touches: Vec<Point>,
    pub notes: Vec<String>,
}

impl Device {
    pub fn new(
        _: Box<dyn Screen>,
        _: Arc<GuiMap>,
        _: Rc<RefCell<Reader>>,
        _: &Settings,
        _: Clock,
        _: Interrupt,
    ) -> Device {
        Device { variables: Variables::default() }
    }

    pub fn arrive(&mut self, _: &ScreenMap) -> Result<Verdict, Stop> {
        Err(Stop::Test(Problem::new("the device cannot look")))
    }

    pub fn is_showing(&mut self, screen: &ScreenMap) -> Result<bool, Stop> {
        self.arrive(screen).map(|verdict| verdict.is_pass())
    }

    pub fn take_evidence(&mut self) -> Evidence {
        Evidence::default()
    }

    pub fn snapshot(&mut self) -> Option<Picture> {
        None
    }

    pub fn finish_touches(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    pub fn forget(&mut self) {}
}
