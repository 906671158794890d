import beast.base.evolution.alignment.FilteredAlignment;
import beast.base.parser.NexusParser;
import java.io.File;

/** Prints the sequences and partitions that BEAUti's own parser finds in a NEXUS file. */
public class ReadNexus {
    public static void main(String[] arguments) throws Exception {
        beast.pkgmgmt.BEASTClassLoader.addServices(arguments[1]);
        NexusParser parser = new NexusParser();
        parser.parseFile(new File(arguments[0]));
        for (var sequence : parser.m_alignment.sequenceInput.get()) {
            System.out.println("sequence " + sequence.getTaxon() + " " + sequence.getData());
        }
        for (var partition : parser.filteredAlignments) {
            String range = ((FilteredAlignment) partition).filterInput.get();
            System.out.println("partition " + partition.getID() + " " + range);
        }
    }
}
