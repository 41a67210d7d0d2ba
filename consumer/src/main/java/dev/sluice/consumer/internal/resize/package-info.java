/**
 * Keeps key order when a queue gains partitions. A new partition is a <i>child</i>, and one in which its keys lay before
 * is its <i>parent</i>. The child's owner follows the parent's checkpoints, and fences off each key that is unfinished there.
 */
package dev.sluice.consumer.internal.resize;
