//! The commands that still hold, for a new connection.

use super::line::Line;
use crate::link::Command;

/// What a new connection has to be told, to be as the last one was.
#[derive(Default)]
pub struct Standing {
    commands: Vec<Command>,
    /// The sources that the window has opened, and the index of the frame on show.
    pub opened: u64,
    pub shown: u64,
}

impl Standing {
    pub fn note(&mut self, command: &Command) {
        use Command::*;
        if command.opens_source() {
            self.opened += 1;
            self.commands
                .retain(|kept| !matches!((kept, command), (Pause(_), _) | (SetControl { .. }, Open(_))));
        }
        let is_replaced = |kept: &Command| match (kept, command) {
            (SetControl { id, .. }, SetControl { id: other, .. }) => id == other,
            _ => std::mem::discriminant(kept) == std::mem::discriminant(command),
        };
        match command {
            Open(_) | SetJob(_) | Pause(_) | SetControl { .. } | Probe(_) | Show(_) | FindGpu => {
                self.commands.retain(|kept| !is_replaced(kept));
                self.commands.push(command.clone());
            }
            ChangeMode(request) => self.commands.iter_mut().for_each(|kept| {
                if let Open(selection) = kept {
                    selection.request = *request;
                }
            }),
            _ => {}
        }
    }

    pub fn replay(&self, line: &Line) {
        let mut commands = self.commands.clone();
        commands.sort_by_key(|command| (!matches!(command, Command::SetJob(_)), !command.opens_source()));
        commands.extend(self.commands.contains(&Command::Pause(true)).then_some(Command::Seek(self.shown)));
        commands.into_iter().for_each(|command| line.send(command));
    }
}
