//! Background work that ends with whatever holds it.

use futures_util::FutureExt;
use tokio::task::JoinHandle;

#[must_use = "dropping a task cancels it"]
pub struct Task(JoinHandle<()>);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        // Boxed, or each kind of work would get its own copy of tokio's code for a task.
        Self(tokio::spawn(work.boxed()))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    pub async fn finish(mut self) {
        let _ = (&mut self.0).await;
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
