//! Emits quantifiers. No body is ever emitted twice, so a program grows in step with its pattern.

use super::{Context, Emitter};
use crate::sets::Next;
use crate::tree::Repeat;
use crate::{Mode, Op, Span, UNBOUNDED};

impl Emitter {
    pub(super) fn repeat(&mut self, repeat: &Repeat, context: Context) {
        let &Repeat { min, max, greedy, ref body, .. } = repeat;
        if let Some((item, mut mode)) = body.single()
            && greedy
            && !context.backward
            && max > 1
            && (mode.is_empty() || min <= 1 && max == UNBOUNDED)
        {
            // What is given back is a unit of the body, so only those matter.
            let stops = context.follow & body.facts.first;
            let possessive = context.certain || min == max || stops == Next::NONE;
            mode.set(Mode::POSSESSIVE, possessive);
            let follow =
                if possessive || stops == body.facts.first { crate::Item::ANY } else { self.sets.item_for(stops) };
            return self.code.put(Op::Span(Span { mode, item, min, max, follow }));
        }
        self.general_loop(repeat, context);
    }

    fn general_loop(&mut self, repeat: &Repeat, context: Context) {
        let &Repeat { min, max, ref body, .. } = repeat;
        let nullable = body.facts.min == 0;
        let counted = min > 1 || (max > 1 && max != UNBOUNDED) || (min == 1 && nullable);
        // One register counts finished iterations, and the next holds where this iteration started.
        let count = if counted || nullable { self.register_pair() } else { 0 };
        let (head, enter, exit) = (self.code.label(), self.code.label(), self.code.label());
        let first = if context.backward { Next::ALL } else { body.facts.first };
        let inside = Context {
            follow: if max > 1 { context.follow | first } else { context.follow },
            certain: context.certain && min <= 1 && !nullable,
            undo: true,
            ..context
        };
        let jump_if = |below: bool, limit: u32, target: u32| Op::JumpIfCount { register: count, below, limit, target };
        let choose = |this: &mut Self, ahead| {
            if repeat.greedy {
                this.choose(first, ahead, exit, context.follow);
            } else {
                this.choose(context.follow, None, enter, first);
                this.code.put(Op::Jump(exit));
            }
        };

        if min == 1 && !counted {
            self.code.bind(head);
            self.iteration(repeat, inside);
            choose(self, None);
            self.code.bind(enter);
            self.code.put(Op::Jump(head));
            return self.code.bind(exit);
        }
        if counted {
            self.code.put(Op::Keep(count));
            self.code.put(Op::Clear(count));
        }
        self.code.bind(head);
        if counted {
            self.code.put(Op::Keep(count));
            self.code.put(Op::Increment(count));
        }
        if min > 0 {
            self.code.put(jump_if(true, min, enter));
        }
        if counted && max != UNBOUNDED {
            self.code.put(jump_if(false, max, exit));
        }
        let falls_in = repeat.greedy && min == 0;
        choose(self, falls_in.then_some(&**body));
        if !falls_in {
            self.code.bind(enter);
        }
        if nullable {
            if !counted {
                self.code.defer(Op::Keep(count));
            }
            self.code.defer(Op::Save(count + 1));
        }
        self.iteration(repeat, inside);
        if nullable {
            if min > 0 {
                self.code.put(jump_if(true, min, head));
            }
            self.code.put(Op::Progress(count + 1));
        }
        if max > 1 {
            self.code.put(Op::Jump(head));
        }
        self.code.bind(exit);
    }

    /// Emits the body, after unsetting the groups that an earlier iteration may have left.
    fn iteration(&mut self, repeat: &Repeat, context: Context) {
        if repeat.max > 1 {
            let mut overwritten = Vec::new();
            if !self.has_back_references {
                repeat.body.certain_groups(&mut overwritten);
            }
            for group in repeat.groups.clone().filter(|group| overwritten.binary_search(group).is_err()) {
                self.code.defer(Op::Keep(group * 2));
                self.code.defer(Op::Clear(group * 2));
            }
        }
        self.node(&repeat.body, context);
    }
}
