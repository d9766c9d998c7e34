//! The queue of promise jobs, and the rejections that nothing has handled.

use std::collections::VecDeque;

use thermos_bytecode::ResumeMode;
use thermos_heap::{Marker, Object, Storage, Value};

use crate::{Coroutine, External, JsResult, Vm};

pub(crate) enum Job {
    /// An `await` has its answer.
    Resume {
        coroutine: Coroutine,
        value: Value,
        rejected: bool,
    },
    React {
        reaction: Storage,
        value: Value,
        rejected: bool,
    },
    /// `promise` was resolved with a thenable. `is_plain` says that `then` is the built-in one.
    Adopt {
        promise: Object,
        thenable: Object,
        then: Value,
        is_plain: bool,
    },
    Call {
        function: Value,
    },
    /// The next job runs in this async context.
    Enter(Value),
}

#[derive(Default)]
pub(crate) struct Jobs {
    queue: VecDeque<Job>,
    /// Promises that had no handler when they were rejected.
    pub(crate) rejected: VecDeque<Object>,
    after: Vec<fn(&mut Vm)>,
    /// The [`Job::target`] of the job that is running, for stack traces.
    pub(crate) running: Option<Value>,
    /// See [`Vm::async_context`].
    pub(crate) context: Option<Value>,
}

impl Jobs {
    #[inline]
    fn start_next(&mut self) -> Option<Job> {
        let mut job = self.queue.pop_front();
        self.context = None;
        if let Some(Job::Enter(context)) = job {
            (self.context, job) = (Some(context), self.queue.pop_front());
        }
        self.running = job.as_ref().and_then(Job::target);
        job
    }

    #[inline]
    pub(crate) fn push(&mut self, job: Job, context: Option<Value>) {
        if let Some(context) = context {
            self.queue.push_back(Job::Enter(context));
        }
        self.queue.push_back(job);
    }
}

impl External for Jobs {
    fn trace(&self, marker: &mut Marker) {
        for job in &self.queue {
            let values = match *job {
                Job::Resume { coroutine, value, .. } => [coroutine.into(), value, Value::UNDEFINED],
                Job::React { reaction, value, .. } => [reaction.into(), value, Value::UNDEFINED],
                Job::Adopt { promise, thenable, then, .. } => [promise.into(), thenable.into(), then],
                Job::Call { function: value } | Job::Enter(value) => [value; 3],
            };
            values.into_iter().for_each(|value| marker.mark(value));
        }
        self.running.into_iter().chain(self.context).for_each(|value| marker.mark(value));
        self.rejected.iter().for_each(|&promise| marker.mark(promise));
    }
}

impl Vm {
    #[inline]
    pub(crate) fn enqueue(&mut self, job: Job) {
        let jobs = self.state::<Jobs>();
        jobs.push(job, jobs.context);
    }

    /// A value of the host's, which a job inherits from the code that asked for the job. It starts as undefined.
    #[inline]
    pub fn async_context(&mut self) -> Value {
        self.state::<Jobs>().context.unwrap_or(Value::UNDEFINED)
    }

    #[inline]
    pub fn set_async_context(&mut self, context: Value) {
        self.state::<Jobs>().context = Some(context).filter(|context| !context.is_undefined());
    }

    /// `queueMicrotask`.
    pub fn enqueue_call(&mut self, function: Value) {
        self.enqueue(Job::Call { function });
    }

    pub fn has_jobs(&mut self) -> bool {
        !self.state::<Jobs>().queue.is_empty()
    }

    /// Adds something to do whenever the queue runs empty. It may add jobs.
    pub fn after_jobs(&mut self, action: fn(&mut Vm)) {
        self.state::<Jobs>().after.push(action);
    }

    #[inline]
    fn next_job(&mut self) -> Option<Job> {
        self.state::<Jobs>().start_next().or_else(|| {
            self.state::<Jobs>().after.clone().into_iter().for_each(|action| action(self));
            self.state::<Jobs>().start_next()
        })
    }

    /// Runs jobs until there are none. If one throws, the others stay in the queue.
    pub fn run_jobs(&mut self) -> JsResult<()> {
        while let Some(job) = self.next_job() {
            match job {
                Job::Resume { coroutine, value, rejected } => {
                    self.resume(coroutine, value, if rejected { ResumeMode::Throw } else { ResumeMode::Next } as i32)?;
                }
                Job::React { reaction, value, rejected } => self.react(reaction, value, rejected)?,
                Job::Adopt { promise, thenable, then, is_plain } => self.adopt(promise, thenable, then, is_plain)?,
                Job::Call { function } => _ = self.call(function, Value::UNDEFINED, &[])?,
                Job::Enter(_) => unreachable!("`start_next` takes it"),
            }
        }
        Ok(())
    }

    /// The oldest rejected promise that still has no handler. Each is given once.
    pub fn take_unhandled_rejection(&mut self) -> Option<Object> {
        let rejected = &mut self.state::<Jobs>().rejected;
        std::iter::from_fn(|| rejected.pop_front()).find(|&promise| !crate::promise::is_handled(promise))
    }
}
