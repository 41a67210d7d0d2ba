/** What a worker tells of itself: metrics, logs and problems. */
package dev.sluice.consumer.internal.observe;
