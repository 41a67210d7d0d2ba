/** The programs that the manual quotes. Each Java snippet there is one or more of the regions marked here. */
package dev.sluice.examples;
