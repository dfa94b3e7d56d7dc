//! The parameters as they were, a step for each finished edit.

use crate::pipeline::Params;

const MOST_STEPS: usize = 200;

pub struct Undo {
    past: Vec<Params>,
    /// The parameters as the last finished edit left them.
    settled: Params,
    future: Vec<Params>,
}

impl Undo {
    pub fn new(params: &Params) -> Self {
        Self { past: Vec::new(), settled: params.clone(), future: Vec::new() }
    }

    /// Makes a step of whatever has changed.
    pub fn settle(&mut self, params: &Params) {
        if self.settled != *params {
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS - 1));
            self.past.push(std::mem::replace(&mut self.settled, params.clone()));
            self.future.clear();
        }
    }

    /// Takes a change that the user did not make, and that would only come again if it were undone.
    pub fn amend(&mut self, params: &Params) {
        self.settled.clone_from(params);
        self.past.pop_if(|last| last == params);
    }

    /// Whether there is a step back, and one forward.
    pub fn offers(&self) -> [bool; 2] {
        [!self.past.is_empty(), !self.future.is_empty()]
    }

    /// Goes a step back or forward, and gives the parameters that it has left.
    pub fn step(&mut self, params: &mut Params, forward: bool) -> Option<Params> {
        self.settle(params);
        let (from, to) =
            if forward { (&mut self.future, &mut self.past) } else { (&mut self.past, &mut self.future) };
        self.settled = from.pop()?;
        to.push(std::mem::replace(params, self.settled.clone()));
        to.last().cloned()
    }
}
