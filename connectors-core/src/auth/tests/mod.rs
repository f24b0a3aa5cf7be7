mod accounts;
mod methods;
mod scrubbing;
