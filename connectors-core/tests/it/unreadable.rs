//! A waiting call whose record does not open.

use connectors_core::policy::Rules;
use connectors_core::store::{MemoryStore, Record, Store};
use connectors_core::*;
use serde_json::json;

use crate::fake::*;

#[tokio::test]
async fn one_damaged_call_hides_no_other() {
    let (store, me) = (MemoryStore::default(), Caller::local());
    let (hub, tools) = open(Fake::new().builder(Rules::default()).store(store.clone())).await;
    let damaged = waiting(call(&tools, "put", json!({})).await);
    let (key, record) = store.list("local", "approval/", None, 1).await.unwrap().remove(0);
    let rubbish = Record::new("rubbish", record.version, record.expires_at);
    assert!(store.put("local", &key, rubbish, Some(record.version)).await.unwrap());

    let sound = waiting(call(&tools, "put", json!({})).await);
    assert_eq!(hub.pending(&me).await.unwrap(), std::slice::from_ref(&sound));
    assert_eq!(hub.waiting(&me).await.unwrap(), [Outcome::NeedsApproval(sound.into())]);
    assert_eq!(kind(hub.resume(me, &damaged.id).await), ErrorKind::Store);
}
